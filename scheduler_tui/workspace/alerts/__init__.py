"""Rules, the outbox of their messages, and its senders."""
