# Reads a callgrind profile written with --compress-strings=no, and prints the instructions that
# are there because of mpit, the part of those spent in wrappers, and all instructions. The first
# is its own code plus all that this calls, other than the function that a wrapper wraps.

function is_ours(object) {
    return object ~ /libmpit-shim|\/lib\/mpit\//
}

/^ob=/ { object = $0 }
/^fn=/ { caller = substr($0, 4) }
/^cob=/ { callee_object = $0 }
/^cfn=/ { callee = substr($0, 5) }
/^calls=/ { in_call = 1 }

/^[0-9+*-]/ {
    if (!in_call) {
        all += $2
        if (is_ours(object))
            ours += $2
        if (is_ours(object) && caller ~ /^(wrap_|paired_|general_|route_|P?MPI_)/)
            wrappers += $2
    } else if (is_ours(object) && callee_object != "" && !is_ours(callee_object)) {
        if (callee ~ /^(secure_)?getenv/ && caller ~ /^(plain|secure)/)
            ours += 0 # the program's own call, handed on
        else if (callee !~ /^P?MPI_/ || caller !~ /^(wrap_|paired_|general_|start($|\.)|free_communicator|P?MPI_)/)
            ours += $2
    }
    if (in_call)
        callee_object = ""
    in_call = 0
}

END { printf "%.0f %.0f %.0f\n", ours, wrappers, all }
