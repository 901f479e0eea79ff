package target

// DescribeWith lets a test see what would be built, without the minute that building takes.
var DescribeWith = (*Tree).describeWith
