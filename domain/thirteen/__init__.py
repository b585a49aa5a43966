"""十三支, closed-hand Chinese poker."""
