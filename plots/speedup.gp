# Speedup by stage: bars that start from 1x, and the same figures in columns beside them.
#
# stage[s] names a stage. For each bar b of `bars`: stage_of[b]; kind[b], which is 1 for the CPU,
# 2 for resident data and 3 with copies; speedup[b], whose interval is from lowest[b] to highest[b];
# and the texts shown_time[b], over_best[b], over_serial[b] and remark[b], which says why there is
# no speedup. The stage `bound_stage`, if it is not 0, is a card's bound: its bars are hollow.

array kind_name[3] = ['CPU stage', 'device, data resident', 'device, with copies']
array kind_colour[3] = [green, blue, orange]
array kind_used[3] = [0, 0, 0]
array first_bar[|stage|]
array last_bar[|stage|]

low = -0.31; high = 0.31; longest = 8; has_intervals = 0
do for [b = 1:bars] {
    s = stage_of[b]
    if (kind[b] < 3) { first_bar[s] = b }
    last_bar[s] = b
    longest = most(longest, strlen(stage[s]))
    if (known(speedup[b])) {
        low = least(low, log10(speedup[b])); high = most(high, log10(speedup[b]))
        kind_used[kind[b]] = 1
    }
    if (known(lowest[b])) {
        low = least(low, log10(lowest[b])); high = most(high, log10(highest[b]))
        has_intervals = 1
    }
}
room = 0.04 * (high - low); low = low - room; high = high + room

# Down the chart, a bar takes one unit and each stage a little more.
gap = 0.5
middle(b) = b - 0.5 + gap * (stage_of[b] - 0.5)
units = bars + gap * |stage|
top = header_height + 44
below = 72 + footer_height
height = most(720, ceil(top + 18 * units + below))
unit = real(height - top - below) / units
thickness = least(0.44, 20 / unit)
figures = unit < 22 ? 14 : 16
left = edge + 10 * longest + 12
column_at(i) = width - edge - 8 - 120 * (2 + has_serial - i)
right = column_at(1) - 104
eval start_figure

set lmargin at screen px(left); set rmargin at screen px(right)
set tmargin at screen py(top); set bmargin at screen py(height - below)
set xrange [low:high]; set yrange [units:0]
set border 1 linecolor rgb grey
unset ytics
set xtics ('1x' 0) textcolor rgb black
step = decade_step(low, high)
set for [d = step * ceil(low / step):floor(high):step] xtics add (ratio_tic(10.0**d) d)
if (high - low < 3) {
    set for [d = floor(low):floor(high)] for [m in '2 5'] xtics add \
        (ratio_tic(m * 10.0**d) d + log10(real(m)))
}
set grid xtics back linestyle 100
set arrow from 0, graph 0 to 0, graph 1 nohead front linewidth 1.5 linecolor rgb black
set label 'speedup over the ' . (best_is_alone ? 'only' : 'best') . ' CPU stage, ' . best . \
    ' (log scale' . (has_intervals ? '; lines are 95% intervals)' : ')') \
    at screen px((left + right) / 2), py(height - below + 54) center

x = left
do for [k = 1:3] {
    if (kind_used[k]) {
        set object rectangle from screen px(x), py(top - 28) to screen px(x + 16), py(top - 12) \
            noclip fillcolor rgb kind_colour[k] fillstyle solid noborder
        set label kind_name[k] at screen px(x + 22), py(top - 20)
        x = x + 44 + 8.2 * strlen(kind_name[k])
    }
}
if (kind_used[2] && !kind_used[3]) {
    set label '(copies not timed)' at screen px(x - 16), py(top - 20) textcolor rgb grey
}
set label 'time' at screen px(column_at(1)), py(top - 20) right font bold(14)
set label 'vs best CPU' at screen px(column_at(2)), py(top - 20) right font bold(14)
if (has_serial) { set label 'vs serial' at screen px(column_at(3)), py(top - 20) right font bold(14) }

do for [s = 1:|stage|] {
    upper = middle(first_bar[s]) - 0.5 - gap / 2; lower = middle(last_bar[s]) + 0.5 + gap / 2
    if (s % 2) {
        set object rectangle from screen px(edge - 8), py(top + unit * upper) \
            to screen px(width - edge), py(top + unit * lower) \
            behind noclip fillcolor rgb paler fillstyle solid noborder
    }
    set label stage[s] at screen px(edge), first (upper + lower) / 2
}

do for [b = 1:bars] {
    y = middle(b)
    if (known(speedup[b])) {
        # The best CPU stage is 1x exactly, and gets a sliver so that its colour shows.
        x = log10(speedup[b]); sliver = abs(x) < room / 10 ? room / 10 : 0
        if (stage_of[b] == bound_stage) {
            set object rectangle from 0, y - thickness to x, y + thickness front \
                fillstyle empty border rgb kind_colour[kind[b]] linewidth 2 dashtype (4, 3)
        } else {
            set object rectangle from -sliver, y - thickness \
                to (sliver > 0 ? sliver : x), y + thickness \
                front fillcolor rgb kind_colour[kind[b]] fillstyle solid noborder
        }
        if (known(lowest[b])) {
            set arrow from log10(lowest[b]), y to log10(highest[b]), y \
                heads size screen 0.003, 90 fixed front linewidth 1.5 linecolor rgb black
        }
        set label over_best[b] at screen px(column_at(2)), first y right font bold(figures)
        if (has_serial) {
            set label over_serial[b] at screen px(column_at(3)), first y right font face(figures)
        }
    }
    if (shown_time[b] ne '-') {
        set label shown_time[b] at screen px(column_at(1)), first y right font face(figures)
    }
    set label remark[b] at screen px(column_at(2 + has_serial)), first y right \
        font face(12) textcolor rgb grey
}

plot NaN
