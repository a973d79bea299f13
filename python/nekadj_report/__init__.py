"""Turns nekadj's output folders into one page with figures."""
