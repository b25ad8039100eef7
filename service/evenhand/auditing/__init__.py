"""From files to a result with its provenance, for the server, the command and `evenhand.audit` alike."""
