"""The page: its files, and the JSON that it draws. It holds no rules, and sees only views."""
