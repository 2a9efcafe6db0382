"""What Dash lays out: the pages, their parts, and the callbacks that fill them."""
