"""Problems, storage and schedules: plain records, free of IR."""
