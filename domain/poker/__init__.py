"""The flop games: hold'em, short deck and Omaha."""
