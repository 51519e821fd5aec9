"""The one case model that every importer makes and every exporter reads."""
