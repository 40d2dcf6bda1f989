"""Jobs. Each ends exactly once, in a result or a refund, however its messages are repeated or its workers die."""
