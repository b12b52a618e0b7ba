"""strooplab's own logs, whose columns are known."""
