"""Envelopes and copies for data that was stored before provstore was there."""
