# Run in each interpreter of a journey's program. Whatever would wait for a person or for time goes to the host, through
# ::modernize::host. Standing in for Tcl's commands serves every name that Python 2 and 3 have for them.

namespace eval ::modernize {variable waits 0}

rename after ::modernize::after
proc after {first args} {
    if {[string is entier -strict $first]} {
        return [::modernize::host after $first [concat {*}$args]]
    }
    if {$first eq "cancel"} {
        ::modernize::host cancel [concat {*}$args]
    } elseif {$first eq "info" && ![llength $args]} {
        return [concat [::modernize::host timers] [::modernize::after info]]
    } elseif {$first eq "info" && [set script [::modernize::host script [lindex $args 0]]] ne ""} {
        return [list $script timer]
    }
    ::modernize::after $first {*}$args
}

proc vwait {name} {
    set flag ::modernize::written([incr ::modernize::waits])
    set note [list apply {{flag args} {set $flag 1}} $flag]
    trace add variable ::$name {write unset} $note
    ::modernize::host wait [list info exists $flag]
    trace remove variable ::$name {write unset} $note
}

rename update ::modernize::update
proc update {args} {
    ::modernize::update {*}$args
    if {![llength $args]} {::modernize::host update}
}

if {![info exists ::tk_version]} return

proc tkwait {what name} {
    if {$what eq "variable"} {return [vwait $name]}
    winfo class $name
    if {$what eq "window"} {
        ::modernize::host wait [list apply {{name} {expr {![winfo exists $name]}}} $name]
    } else {
        ::modernize::update
    }
}

# There is no window manager to answer a request to minimize. What only Windows knows changes nothing that is compared.
rename wm ::modernize::wm
proc wm {what args} {
    if {$what eq "iconify" || ($what eq "state" && [lindex $args 1] eq "iconic")} return
    if {$what eq "state" && [lindex $args 1] eq "zoomed"} {lset args 1 normal}
    if {$what eq "iconbitmap" || ($what eq "attributes" && [lindex $args 1] in {-toolwindow -transparentcolor})} {
        if {[catch {::modernize::wm $what {*}$args} result]} return
        return $result
    }
    ::modernize::wm $what {*}$args
}

# Without its grab, since any step may dismiss the menu.
proc tk_popup {menu x y args} {$menu post $x $y}

foreach ::modernize::name {tk_messageBox tk_getOpenFile tk_getSaveFile tk_chooseDirectory tk_chooseColor} {
    interp alias {} $::modernize::name {} ::modernize::host dialog $::modernize::name
}

# The toplevels and menus from a widget down.
proc ::modernize::toplevels {widget} {
    set found {}
    if {[winfo toplevel $widget] eq $widget} {lappend found $widget}
    foreach child [winfo children $widget] {lappend found {*}[toplevels $child]}
    return $found
}

# These are asked of each widget after each step, and would take several times as long in Python.

# What pack holds in reading order, what grid holds with each row and column, and what place holds.
proc ::modernize::managed {widget} {
    lassign {} first last cells
    foreach inner [pack slaves $widget] {
        lappend [expr {[dict get [pack info $inner] -side] in {bottom right} ? "last" : "first"}] $inner
    }
    foreach inner [lreverse [grid slaves $widget]] {
        set cell [grid info $inner]
        lappend cells $inner [dict get $cell -row] [dict get $cell -column]
    }
    list [concat $first [lreverse $last]] $cells [lreverse [place slaves $widget]]
}

# The events that the program has bound for the widget alone.
proc ::modernize::events {widget} {
    set events {}
    foreach tag [bindtags $widget] {
        if {$tag ni [list [winfo class $widget] [winfo toplevel $widget] all]} {lappend events {*}[bind $tag]}
    }
    return $events
}
