"""The long-lived process: one per home, serving tool calls over loopback HTTP."""
