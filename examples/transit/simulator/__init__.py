"""A city's vehicles and passengers, and the cluster that they report to."""
