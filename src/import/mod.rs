//! Tables from users' files.
