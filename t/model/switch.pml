/* The agreement on one communicator: src/mpit/backend/agree.c and src/daemon/attempt.c.
 * docs/safety.md says what is checked, and how to run it.
 *
 * Rank r's children are 2r+1 and 2r+2, so four ranks have a leader, an inner rank and two leaves.
 * Every timer may fire at any moment. Each -DBROKEN_* takes out one thing that the protocol needs. */
#ifndef RANKS
#define RANKS 4
#endif
#ifndef ATTEMPTS
#define ATTEMPTS 1
#endif
#define CALLS ATTEMPTS

mtype = { OPEN, COMMITTED, CANCELLED, INVITATION, YES, NO };

/* The ranks' pages: the ticket's attempt (0 while it is being written), call and decision. */
byte attempt[RANKS], trigger[RANKS];
mtype decision[RANKS];
byte entered[RANKS];    /* the collective that a rank is in */
byte started[RANKS];    /* the last in which it got as far as the library */
byte changed_by[RANKS]; /* the attempt whose settings it has */
byte given_up;          /* the last attempt that the daemon took for failed */

/* MPI keeps the order of one sender's messages only. Both are indexed by the child. */
chan down[RANKS] = [2 * ATTEMPTS] of { mtype, byte };
chan up[RANKS] = [ATTEMPTS] of { mtype, byte };

#define LEFT (2 * me + 1)
#define RIGHT (2 * me + 2)
#define HAS(child) (child < RANKS)
#define AT(child) (HAS(child) -> child : 0) /* nobody sends on up[0] or down[0] */

inline tell_children(what) {
    if :: HAS(LEFT) -> down[LEFT]!what, mine :: else fi;
    if :: HAS(RIGHT) -> down[RIGHT]!what, mine :: else fi
}

/* One turn of await(): takes any message, and leaves `kind` 0 if it is stale. */
inline receive() {
    if
    :: down[me]?kind, of_attempt
    :: up[AT(LEFT)]?kind, of_attempt
    :: up[AT(RIGHT)]?kind, of_attempt
    fi;
    kind = (of_attempt == mine -> kind : 0);
    of_attempt = 0
}

inline await_votes() {
    vote = YES;
    if :: skip :: vote = NO fi; /* stage_prepare() */
    missing = HAS(LEFT) + HAS(RIGHT);
    do
    :: !missing -> break
    :: missing -> vote = NO; break /* out of time, or cancelled */
    :: atomic {
        missing && (len(down[me]) || len(up[AT(LEFT)]) || len(up[AT(RIGHT)])) -> receive();
        if
        :: kind == YES || kind == NO -> missing--; vote = (kind == NO -> NO : vote)
#ifndef BROKEN_EARLY_DECISION
        :: kind == COMMITTED || kind == CANCELLED -> verdict = kind; vote = NO; missing = 0
#endif
        :: else
        fi;
        kind = 0
       }
    od;
    missing = 0
}

inline decide() {
#ifdef BROKEN_SWAP
    verdict = (vote == YES && attempt[0] == mine && decision[0] == OPEN -> COMMITTED : CANCELLED);
    decision[0] = verdict
#else
    atomic {
        verdict = CANCELLED;
        if
        :: attempt[0] == mine && decision[0] == OPEN ->
            verdict = (vote == YES -> COMMITTED : CANCELLED);
            decision[0] = verdict
        :: else
        fi
    }
#endif
}

active [RANKS] proctype rank() {
    byte me = _pid, mine, of_attempt, missing, other;
    mtype kind, vote, verdict;
    do
    :: entered[me] == CALLS -> break
    :: else ->
        atomic {
            entered[me]++;
            mine = (trigger[me] == entered[me] && decision[me] == OPEN -> attempt[me] : 0)
        }
        if :: !mine -> goto library :: else fi;
        do
        :: me == 0 -> break
        :: goto library /* out of time, cancelled, or no room to send */
        :: atomic {
            me && (len(down[me]) || len(up[AT(LEFT)]) || len(up[AT(RIGHT)])) -> receive();
            if :: kind == INVITATION -> kind = 0; break :: else -> kind = 0 fi
           }
        od;
        atomic { tell_children(INVITATION) }
        await_votes();
        if
        :: me == 0 -> decide()
        :: else ->
            up[me]!vote, mine;
            do
            :: verdict -> break
#ifdef BROKEN_GIVE_UP
            :: !verdict -> verdict = CANCELLED
#endif
            :: atomic {
                !verdict && (len(down[me]) || len(up[AT(LEFT)]) || len(up[AT(RIGHT)])) -> receive();
                verdict = (kind == COMMITTED || kind == CANCELLED -> kind : 0);
                kind = 0
               }
            od
        fi;
        atomic {
            tell_children(verdict);
            if
            :: verdict == COMMITTED -> changed_by[me] = mine; assert(mine > given_up)
            :: else
            fi
        }
library:
        atomic { /* No split: all who have started this call started it alike. */
            mine = 0; vote = 0; verdict = 0;
            started[me] = entered[me];
            for (other : 0 .. RANKS - 1) {
                assert(entered[other] != started[me] || started[other] != started[me] ||
                       changed_by[other] == changed_by[me])
            }
            other = 0
        }
        /* The call ends once all are in it, so ranks are never more than one call apart. */
        atomic {
            (started[0] >= started[me] && started[1] >= started[me] &&
             started[2 % RANKS] >= started[me] && started[3 % RANKS] >= started[me] &&
             started[4 % RANKS] >= started[me]);
            assert(started[0] > started[me] || entered[0] > started[me] ||
                   changed_by[0] == changed_by[me])
        }
    od
}

/* A worker may die before any step. The next one cancels what it finds, and goes on; if the
 * supervisor has died too, nobody does. A client's death is one of the reasons to cancel. */
active proctype daemon() {
    byte number, call, each;
    do
    :: number == ATTEMPTS -> break
    :: else ->
        atomic { number++; select (call : 1 .. CALLS) } /* perhaps one that some have passed */
        /* Hosts hear in any order or never, and some may hear of the cancel before the leader's. */
        do
        :: atomic {
               select (each : 0 .. RANKS - 1);
               if
               :: attempt[each] != number ->
                   attempt[each] = number; trigger[each] = call; decision[each] = OPEN
               :: attempt[each] == number && each > 0 -> decision[each] = CANCELLED
               :: else
               fi;
               each = 0
           }
        :: goto cancel
        :: goto dead
        od;
cancel:
        atomic { each = 0; call = 0 }
        if :: skip :: goto dead fi;
        atomic {
            if
            :: attempt[0] == number && decision[0] == COMMITTED -> goto dead /* applied */
            :: else -> decision[0] = CANCELLED; given_up = number
            fi
        }
        for (each : 1 .. RANKS - 1) {
            if :: decision[each] = CANCELLED :: skip :: goto dead fi
        }
    od;
dead:
    atomic { number = 0; call = 0; each = 0 }
}
