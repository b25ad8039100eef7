// A list of the API as a table, a page at a time.
import { get } from "./api.js";
import { attempt, button, h, table } from "./dom.js";

export async function pagedTable({ path, query = {}, heads, rows, cursor = "id", ifEmpty }) {
  const [listing, errors] = [table(heads), h("div")];
  const more = button("Show more", () => attempt(more, errors, load));
  let last;

  async function load() {
    const page = await get(path, { ...query, limit: 50, starting_after: last });
    page.data.flatMap(rows).forEach(listing.add);
    last = page.data.at(-1)?.[cursor];
    more.hidden = !page.has_more;
  }

  await load();
  return last === undefined ? ifEmpty : h("div", { className: "card list" }, listing, errors, more);
}
