"""What the planner decides for a flow: its steps, their items, its calls and its questions."""
