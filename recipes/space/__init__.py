"""The place taggers, models/*/space.stf."""
