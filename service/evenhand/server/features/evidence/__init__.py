"""What leaves the team: signed bundles, and the summary that New York has employers publish."""
