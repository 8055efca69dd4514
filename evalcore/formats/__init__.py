"""Files in and out: tables of questions and answers, other tools' files, and documents."""
