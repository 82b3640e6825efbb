# Reads calls.txt and prints one macro call per function, for the C file that includes the output
# to define. Each starts CLASS(name, ...); -v output= chooses the rest:
#
#   names     CALL(name, has_comm, has_peer, is_collective, awaits, has_size, is_persistent)
#   front     FORWARD or FORWARD_ALWAYS(name, (words), (arguments))
#   wrappers  WRAP_<CLASS>(name, (parameters), (arguments), bytes, ...): see backend/wrappers.c.
#             MADE_BY_<name> is its pointer to a new request, or NULL.
#   checks    CHECK(name, (parameters), (arguments)), for the functions that mpi.h declares

function set_type(names, type, large_type,    list, n, i) {
    n = split(names, list, " ")
    for (i = 1; i <= n; i++) {
        small[list[i]] = type
        large[list[i]] = large_type ? large_type : type
    }
}

BEGIN {
    set_type("count scount rcount tcount", "int ", "MPI_Count ")
    set_type("scounts rcounts", "const int *", "const MPI_Count *")
    set_type("type stype rtype ttype", "MPI_Datatype ")
    set_type("stypes rtypes", "const MPI_Datatype *")
    set_type("comm bridge", "MPI_Comm ")
    set_type("newcomm", "MPI_Comm *")
    set_type("request requests", "MPI_Request *")
    set_type("polled", "MPI_Request ")
    set_type("group group2", "MPI_Group ")
    set_type("unit", "int ", "MPI_Aint ")
    set_type("large", "MPI_Count ")
    set_type("aint", "MPI_Aint ")
    set_type("offset", "MPI_Offset ")
    set_type("op", "MPI_Op ")
    set_type("info", "MPI_Info ")
    set_type("win", "MPI_Win ")
    set_type("cvar", "MPI_T_cvar_handle ")
    set_type("file", "MPI_File ")
    set_type("errhandler", "MPI_Errhandler ")
    print "/* Made from src/mpit/calls.txt. Do not edit. */"
}

function has(list, word) {
    return index(" " list " ", " " word " ") > 0
}

function or_else(list, word, name, otherwise) {
    return has(list, word) ? name : otherwise
}

function awaits(name, class, list) {
    if (name ~ /^(Test|Iprobe|Improbe|Win_test|Request_get_status)/)
        return "POLL"
    if (class == "wait")
        return name ~ /any|some/ ? "ANY" : "ALL"
    if (has(list, "parts"))
        return "NOTHING"
    if (has(list, "peer"))
        return class == "sendrecv" ? "BOTH" : class ~ /^send/ ? "RECEIVER" : "SENDER"
    return has(list, "comm") && (class != "own" && class != "always" || name == "Intercomm_create") ? "MEMBERS" : "NOTHING"
}

function emit(name, class, list, bytes, is_large, is_mpi4,    each, n, i, word, type, typed, words, values, rest) {
    n = split(list, each, " ")
    for (i = 1; i <= n; i++) {
        word = each[i]
        type = (word in small) ? (is_large ? large[word] : small[word]) : "int "
        if (sub(/^\*/, "", word))
            type = "void *"
        typed = typed (i > 1 ? ", " : "") type word
        words = words (i > 1 ? ", " : "") "word " word
        values = values (i > 1 ? ", " : "") word
    }
    if (n == 0)
        typed = words = "void"

    if (class == "coll" || class == "icoll") {
        rest = ", COLLECTIVE_" tolower(base) ", "
        rest = rest (has(list, "root") ? "false" : or_else(list, "*sbuf", "in_place(sbuf)", "false"))
        rest = rest ", " or_else(list, "op", "op", "MPI_OP_NULL") ", " or_else(list, "count", "count", "0")
    } else if (class ~ /^send/ || class == "recv_init") {
        rest = ", " or_else(list, "dest", "dest", "peer") ", " sent
    } else if (class == "wait" || class == "start" || class == "free") {
        rest = has(list, "requests") ? ", n, requests" : ", 1, request"
    } else if (class == "gather" || class == "open") {
        rest = ", " or_else(list, "comm", "comm", "MPI_COMM_NULL")
    }

    if (output == "names")
        print "CALL(" name ", " has(list, "comm") ", " has(list, "peer") ", " (class ~ /coll$/) ", AWAITS_" awaits(name, class, list) ", " (bytes != "" || class ~ /_init$/) ", " (name ~ /_init(_c)?$/) ")"
    else if (output == "front")
        print (class == "always" ? "FORWARD_ALWAYS(" : "FORWARD(") name ", (" words "), (" values "))"
    else if (output == "wrappers" && class != "own" && class != "always")
        print "#define MADE_BY_" name " " (class ~ /^(wait|start|free)$/ || name == "Cancel" ? "NULL" : or_else(list, "request", "request", "NULL")) \
            "\nWRAP_" toupper(class) "(" name ", (" typed "), (" values "), " (bytes ? bytes : 0) rest ")"
    else if (output == "checks")
        print (is_mpi4 ? "CHECK_MPI4(" : "CHECK(") name ", (" typed "), (" values "))"
}

function emit_sizes(name, class, list, bytes, is_mpi4) {
    emit(name, class, list, bytes, 0, is_mpi4)
    if (has(forms, "c"))
        emit(name "_c", class, list, bytes, 1, 1)
}

/^[A-Z]/ {
    split($0, column, "|")
    base = $1
    class = $2
    list = column[1]
    sub(/^[^ ]+ +[^ ]+ */, "", list)
    bytes = column[2]
    gsub(/^ +| +$/, "", bytes)
    forms = column[3]
    sent = column[4] ? column[4] : bytes
    gsub(/^ +| +$/, "", sent)
    emit_sizes(base, class, list, bytes, has(forms, "4"))

    sub(/\*status/, "", list)
    if (has(forms, "I") || has(forms, "I4")) {
        name = base ~ /^File_/ ? "File_i" substr(base, 6) : "I" tolower(base)
        emit_sizes(name, class == "coll" ? "icoll" : class, list " request", bytes, has(forms, "I4"))
    }
    if (has(forms, "init") && class == "coll")
        emit_sizes(base "_init", "persistent", list " info request", "", 1)
    else if (has(forms, "init"))
        emit_sizes(base "_init", class == "send" ? "send_init" : "recv_init", list " request", "", 0)
}
