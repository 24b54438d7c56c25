// The bundle has this in place of a library that another imports, and that Goalkeeper never makes it use.
export default {};
