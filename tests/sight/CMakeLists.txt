# What a view shows, and what a shot hits.
