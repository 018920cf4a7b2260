"""Brown clusters: training them, their files, and the stage that adds them to records."""
