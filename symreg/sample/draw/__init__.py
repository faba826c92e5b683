"""Drawing values that meet a claim's facts exactly."""
