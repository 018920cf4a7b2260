"""The model of belief in a report and confidence in an incident."""
