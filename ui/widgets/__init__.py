"""Building blocks that know nothing of cases. In all of them text stays text."""
