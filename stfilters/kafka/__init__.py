"""From one Kafka topic to another, at least once. Only `relay` needs confluent-kafka."""
