"""From cases to signals: their drug-reaction pairs, the measures of disproportionality, and what to look at first."""
