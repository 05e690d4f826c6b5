# Invented hotels. Rates are minor units for one room for one night, before tax.
properties:
  - id: bom-airport
    name: Skyway Inn Mumbai Airport
    stars: 3
    description: Quiet rooms five minutes from Terminal 2.
    amenities: [wifi, airport shuttle]
    address: "Sahar Road, Andheri East"
    city: Mumbai
    state: Maharashtra
    country: IN
    latitude: 19.1035
    longitude: 72.8655
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: &plans
      - id: flexible
        name: Flexible
        refundable: true
        free_cancellation: { days_before: 1, until: "18:00", late_fee_nights: 1 }
        includes: [Breakfast]
      - { id: saver, name: Saver, refundable: false, percent_off: "12" }
    rooms:
      - { id: standard, name: Standard room, sleeps: 2, stock: 40, rate: 520000 }
      - { id: family, name: Family room, sleeps: 4, stock: 10, rate: 740000 }

  - id: bom-marine
    name: Skyway Grand Marine Drive
    stars: 5
    description: Sea-facing rooms on the promenade.
    amenities: [wifi, pool, gym, spa]
    address: "Marine Drive, Nariman Point"
    city: Mumbai
    state: Maharashtra
    country: IN
    latitude: 18.9289
    longitude: 72.8217
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - id: deluxe
        name: Deluxe room
        sleeps: 2
        stock: 30
        rate: 1250000
        overrides: [{ weekdays: [fri, sat], rate: 1450000 }]
      - { id: suite, name: Sea-view suite, sleeps: 4, stock: 6, rate: 2400000 }

  - id: del-aerocity
    name: Skyway Inn Aerocity
    stars: 3
    description: A short walk from the airport metro.
    amenities: [wifi, gym, airport shuttle]
    address: "Aerocity, Mahipalpur"
    city: Delhi
    state: Delhi
    country: IN
    latitude: 28.5503
    longitude: 77.1215
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - { id: standard, name: Standard room, sleeps: 2, stock: 50, rate: 480000 }
      - { id: family, name: Family room, sleeps: 4, stock: 12, rate: 750000 }

  - id: del-connaught
    name: Skyway Grand Connaught Place
    stars: 5
    description: Colonnades and gardens in the middle of the capital.
    amenities: [wifi, pool, gym, spa]
    address: "Janpath, Connaught Place"
    city: Delhi
    state: Delhi
    country: IN
    latitude: 28.6271
    longitude: 77.219
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - { id: deluxe, name: Deluxe room, sleeps: 2, stock: 36, rate: 980000 }
      - { id: suite, name: Garden suite, sleeps: 4, stock: 8, rate: 1850000 }

  - id: blr-whitefield
    name: Skyway Inn Whitefield
    stars: 3
    description: Desks and fast wifi beside the technology parks.
    amenities: [wifi, gym]
    address: "ITPL Main Road, Whitefield"
    city: Bengaluru
    state: Karnataka
    country: IN
    latitude: 12.9857
    longitude: 77.7366
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - id: standard
        name: Standard room
        sleeps: 2
        stock: 45
        rate: 560000
        overrides: [{ weekdays: [fri, sat], rate: 420000 }]
      - { id: family, name: Family room, sleeps: 4, stock: 8, rate: 720000 }

  - id: blr-mg-road
    name: Skyway Residency MG Road
    stars: 4
    description: Rain trees and a rooftop pool by the metro.
    amenities: [wifi, pool, gym]
    address: MG Road
    city: Bengaluru
    state: Karnataka
    country: IN
    latitude: 12.9752
    longitude: 77.6094
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - { id: deluxe, name: Deluxe room, sleeps: 2, stock: 28, rate: 840000 }
      - { id: suite, name: Studio suite, sleeps: 4, stock: 6, rate: 1320000 }

  - id: goi-candolim
    name: Skyway Beach Resort Candolim
    stars: 5
    description: Cottages under the palms with a path to the beach.
    amenities: [wifi, pool, spa, beach]
    address: Fort Aguada Road
    city: Candolim
    state: Goa
    country: IN
    latitude: 15.506
    longitude: 73.769
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - id: garden
        name: Garden cottage
        sleeps: 3
        stock: 24
        rate: 720000
        overrides: [{ weekdays: [fri, sat], rate: 950000 }]
      - { id: villa, name: Pool villa, sleeps: 5, stock: 4, rate: 2200000 }

  - id: goi-panaji
    name: Skyway House Panaji
    stars: 3
    description: A painted town house in the Latin quarter.
    amenities: [wifi]
    address: "31st January Road, Fontainhas"
    city: Panaji
    state: Goa
    country: IN
    latitude: 15.4961
    longitude: 73.8313
    time_zone: Asia/Kolkata
    check_in: "14:00"
    plans: *plans
    rooms:
      - { id: heritage, name: Heritage room, sleeps: 2, stock: 9, rate: 390000 }
      - { id: family, name: Family room, sleeps: 4, stock: 3, rate: 640000 }
