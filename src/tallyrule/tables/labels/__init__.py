"""Join the labels file, and read the outcome: classes, a time to an event, or a number."""
