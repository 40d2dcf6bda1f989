"""The CDK app: one construct for each concern, joined by two stacks."""
