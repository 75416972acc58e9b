// Prints the number of cl100k tokens in the argument.
console.log(require("js-tiktoken").getEncoding("cl100k_base").encode(process.argv[2]).length.toString());
