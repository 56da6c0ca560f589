# SPDX-License-Identifier: GPL-2.0
# Regular expressions, hashes and sorting, over the text on standard input.
my (%count, %follows);
while (my $line = <>) {
	my $last = "";
	$line =~ s/\b(\d+)\b/sprintf("%x", $1)/ge;
	for my $word ($line =~ /[A-Za-z_]\w*/g) {
		$count{lc $word}++;
		$follows{"$last $word"} .= substr($word, 0, 1);
		$last = $word;
	}
}
print join("\n", sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count), "\n";
print scalar(grep { /(.)\1/ } sort values %follows), "\n";
