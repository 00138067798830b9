"""Events, stalls, and the rules that tell of them."""
