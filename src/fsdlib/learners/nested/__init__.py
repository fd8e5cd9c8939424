"""Choosing a method, its setting and the scaling, with an error that includes the choosing."""
