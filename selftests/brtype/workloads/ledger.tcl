# SPDX-License-Identifier: GPL-2.0
# ledger.tcl ROUNDS: write a journal as text, parse it, and keep accounts from it.

oo::class create Account {
	variable balance history
	constructor {} {
		set balance 0
		set history {}
	}
	method post {day amount} {
		incr balance $amount
		dict lappend history [string range $day 0 6] $amount
	}
	method summary {} {
		list $balance [dict map {month amounts} $history {tcl::mathop::+ {*}$amounts}]
	}
}

proc journal {count} {
	for {set i 0} {$i < $count} {incr i} {
		set day [clock format [expr {1600000000 + $i * 86400}] -format %Y-%m-%d -gmt 1]
		append text [format "%s acct%02x %d\n" $day [expr {$i * $i % 37}] [expr {$i * 7919 % 500}]]
	}
	return $text
}

proc settle {text} {
	foreach line [split [string trim $text] \n] {
		regexp {^(\S+) (\w+) (\d+)$} $line -> day name amount
		if {![info exists accounts($name)]} {
			set accounts($name) [Account new]
		}
		eval [subst {$accounts($name) post $day [expr "$amount - 250"]}]
	}
	foreach name [lsort -dictionary [array names accounts]] {
		lappend report [string map {acct #} $name] [$accounts($name) summary]
		$accounts($name) destroy
	}
	return [string length $report]
}

for {set round 0} {$round < [lindex $argv 0]} {incr round} {
	set result [settle [journal 1000]]
}
puts $result
