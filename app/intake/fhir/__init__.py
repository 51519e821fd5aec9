"""FHIR's AdverseEvent, of STU3, R4 or R5, with the resources that it names."""
