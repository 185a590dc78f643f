"""Speech recognisers' output, a module for each. Most hold the text several times: whole, in segments and as words."""
