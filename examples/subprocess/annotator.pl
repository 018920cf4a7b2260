# One long-lived `stfilters annotate` behind a function, with core modules only. Run: perl annotator.pl
use strict;
use warnings;
use utf8;
use IPC::Open2;
use JSON::PP;

binmode STDOUT, ':encoding(UTF-8)';
my $pid = open2(my $answers, my $questions, 'stfilters', 'annotate', '--format', 'jsonl');

# Each line in gives exactly one line out. open2 has turned off the buffering of $questions.
sub annotate {
    my ($post) = @_;
    print $questions encode_json($post), "\n";
    my $line = <$answers> // die "stfilters has ended\n";
    return decode_json($line);
}

for my $text ('😱😱 Earthquake in Sheffield', '🌊 Floods in São Paulo') {
    my $record = annotate({text => $text, lang => 'en'});
    die "$record->{error}\n" if $record->{error};
    for my $span (grep { $_->{label} eq 'LOCATION' } @{$record->{spans}}) {
        # On a decoded string, substr counts code points, as the offsets do.
        my $name = substr $record->{text}, $span->{start}, $span->{end} - $span->{start};
        print "$name ", $span->{place}{country} // '?', "\n";
    }
}
close $questions;
waitpid $pid, 0;
