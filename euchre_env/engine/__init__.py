"""The rules of Euchre, written once as compiled functions, and the objects over them."""
