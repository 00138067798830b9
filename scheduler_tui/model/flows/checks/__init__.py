"""How a flow's document is checked: as a whole, step by step, and in what each step does."""
