"""Every SQL statement. Functions take an open `Sql` first; workflows own the transaction."""
