"""Setting Caselight up."""
