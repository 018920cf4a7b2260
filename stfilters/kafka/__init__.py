"""From one Kafka topic to another, at least once: the `relay`, which needs confluent-kafka, and its `settings`."""
