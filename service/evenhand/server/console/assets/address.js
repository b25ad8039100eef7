// The address holds all that says where a person is, so that Back and a shared link show the same place.
import { queryString } from "./api.js";

const parts = () => location.hash.replace(/^#\/?/, "").split("?");
export const path = () => parts()[0] || "models";
export const query = () => Object.fromEntries([...new URLSearchParams(parts()[1])].filter(([, value]) => value));
export const href = (to, members) => `#/${to}${queryString(members)}`;
export const changed = (changes) => href(path(), { ...query(), ...changes });

// Loads a page.
export const go = (to) => (location.hash = to);
// For a change that needs nothing new from the service.
export const amend = (changes) => history.pushState(null, "", changed(changes));
