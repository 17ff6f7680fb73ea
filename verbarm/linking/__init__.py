"""The linking f-struct (Bailey 1997, §4.2): from goals to a net's parameters, and from recordings back."""
