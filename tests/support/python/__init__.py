"""What the long checks share."""
