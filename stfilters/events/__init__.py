"""Event templates: from the posts about an event to its filled slots (Intxaurrondo et al. 2015, "Diamonds")."""
