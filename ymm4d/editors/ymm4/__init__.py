"""Drives the running YMM4 through the plugin in plugin-csharp/."""
