"""Learning the player's manner, and its commonest finger postures, from motion capture and a table of handshapes."""
