"""Everything shown to a student: errors, the text catalogue, numbers and reports."""
