; Keys look as they do in JSON and YAML, and apart from the names of tables.
((pair [(bare_key) (quoted_key)] @property) (#set! priority 110))
